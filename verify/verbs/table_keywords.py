"""The table options as named parameters. A verb takes them as `**options`, and its signature and help list them."""

from inspect import Parameter, Signature, cleandoc

from verify.tables import TableKeywords

_PLACE = "**options\n    The table options.\n"
_PARAMETERS = """\
outcome : str or array-like
    What happened: a column's name, the column itself, or a formula such as "goals > 2".
forecast : str, list of str, array-like or dict
    The probability of the second outcome, or a matrix with a column for each outcome, or the names of those columns
    as "A,B,C". A list of names, or a dictionary of columns, gives several forecasters.
time : str or array-like, optional
    When each forecast was made. "none" keeps the table's order. By default it is the column of dates.
group : str, list of str, array-like or dict, optional
    Categories within which the forecasts are judged too.
event : str or array-like, optional
    Rows that share its value are about one event.
feature : str, list of str, array-like or dict, optional
    Numbers or categories that were known when each forecast was made. Not for `compare`.
count : str or array-like, optional
    A row stands for this many trials, and its outcome is how many of them happened. Not for `certify`.
model : str or array-like, optional
    In a long table, who made the row's forecast.
label : str or array-like, optional
    In a long table, the outcome that the row's probability is for.
level : str or array-like, optional
    In a long table, the level of the quantile that the row gives. Not for `certify`.
id : str, list of str or array-like, optional
    In a long table, the columns that together name a task. By default they are all but the forecast, outcome,
    model, label, level and count.
quantile : dict, optional
    The column of each quantile, as in {0.1: "low", 0.9: "high"}. Not for `certify`.
range : pair of numbers, optional
    The outcome is a number in this range, and the forecast is its mean.
outcomes : sequence, optional
    The names of the outcomes, in order.
scale : {"probability", "percent", "odds"}, default "probability"
    How the forecasts are written.
same_time : {"dependent", "independent"}, default "dependent"
    Whether rows that share a time are settled together or one by one.
where : str, optional
    A formula, such as "season >= 2020". Only the rows that meet it are used.
missing : str or list, optional
    More spellings of "no value".
skip_bad_rows : bool, default False
    Leave out the rows that would be errors, and list them in `skipped`.
blank_outcomes : {"worst", "ignore"}, default "worst"
    Whether rows with no outcome count against the evidence, or not at all. Not for `certify`.
rounded_to : float or str, optional
    The step to which the forecasts were rounded; 0 takes them as exact. By default their decimals show it.
    Only for `audit`.
dependence : {"guessed", "named"}, default "guessed"
    Whether rows that look dependent are held so, or only those that the options and the dates name.
"""


def with_table_parameters(signature: Signature) -> Signature:
    """In place of `**options`, before the verb's own keywords. None leaves an option to the spec's [data]."""
    own = [x for x in signature.parameters.values() if x.kind != Parameter.VAR_KEYWORD]
    if len(own) == len(signature.parameters):
        return signature
    options = [
        Parameter(name, Parameter.KEYWORD_ONLY, default=None, annotation=annotation)
        for name, annotation in TableKeywords.__annotations__.items()
    ]
    return signature.replace(parameters=sorted([*options, *own], key=lambda parameter: parameter.kind))


def with_table_help(docstring: str) -> str:
    return cleandoc(docstring).replace(_PLACE, _PARAMETERS)
