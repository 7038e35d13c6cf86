"""The trusted part: it alone decides, in exact arithmetic. It holds rules, and no search.

All that is trusted, lowest first.

    errors, fields      how work stops; reading JSON values
    exact/              rationals: reading, rounding and ordering
    verdict, seal       a verdict, and the one function that makes one
    referee             the shape that every referee has
    algebraic/          real algebraic numbers
    formulas/           the formula language: its tree, parser and compiler
    matrices            matrices and mixed strategies
    ranges              outcomes that are numbers in a range
    proof/              the rules of proof, and witnesses
    rounds/             a state that is updated each round, and induction over rounds
    betting/            what all games of bets on forecasts share: terms, moves, records, scores
    advised/            the accounts of the standard Sceptic, which back logged advice
    families/           the online bettors of format 1, frozen
    forecasting/        the continuous and the randomized game
    audit/              bets against someone else's forecasts, and the comparisons of format 1
    tallies/            the standard audit: a witness over exact tallies
    ranking/            comparisons of any number of forecasters
    decisions/          decisions on a number in a range
    approach/           Blackwell's game
    solved/             matrix games, experts and optimal predictors
    theorems/           certificates of proofs
    games               the table from a certificate's kind to its referee
    certificate         the reader of certificates

Beyond these it trusts Python, gmpy2 and python-flint; and z3, for what has the grade smt. See docs/trust.md.
"""
