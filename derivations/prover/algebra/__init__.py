"""The index normal form: polynomials over entries, connected sums and a few other atoms.

Three invariants make every rule here checkable on its own.

1. A constructor keeps the value at every point where its arguments are defined. It knows the
   ranges of indices and the bounds of integers, and no other hypothesis, so a form may be
   differentiated.
2. Every form is defined at the point in question, over the whole range of its indices: nothing
   with a negative exponent is zero there. Only a `GUARD` may hold a form that is not.
3. A rule that needs more says so with `require`, and the proof lists it as a condition.
"""
