"""Formulas as their authors wrote them: read with nothing folded, printed in Coq, and tied to the kernel's terms.

x = Unknown("x", ...)                                     # tree.py
claim = condition(read("x**2 >= 0", {"x": x.value()}))    # reading.py; definitions.py for a `let`
Printer(export.statements).text(claim)                    # printing.py: "x ^ 2 >= 0"
defined(claim)                                            # domains.py: where it can be evaluated
bridged(proofs, claim)                                    # bridge.py: the kernel's term, and a proof that they agree
"""
