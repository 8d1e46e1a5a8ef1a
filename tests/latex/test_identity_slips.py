from derivations.latex import slips


def test_a_matrix_is_transposed_for_a_fix_but_the_identity_is_not():
    text = "I_n X"
    edited = {edit.apply(text).replace(" ", "") for edit in slips(text, 0, len(text))}
    assert "I_nX^T" in edited
    assert "I_n^TX" not in edited
