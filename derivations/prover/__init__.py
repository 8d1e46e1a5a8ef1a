"""Proofs for all sizes, by an index normal form. It yields a proof or nothing."""

from derivations.prover.proof import Proof, find_proof

__all__ = ["Proof", "find_proof"]
