"""The library's messages, worded with the page's controls."""

from onoma.errors import Option, Problem

CONTROLS = {
    "columns": "Column",
    "encoding": "Encoding",
    "header_row": "Header row",
    "no_header": "No header row",
    "separator": "Separator",
    "sheet": "Sheet",
}


def for_page(message: Problem) -> str:
    """Word an error or a note, without the remedies that the page has no control for."""
    return message.worded(_with_control)


def _with_control(option: Option) -> str | None:
    if option.name not in CONTROLS:
        return None
    control, value = f"“{CONTROLS[option.name]}”", option.value
    if value is None or value is False:
        return f"reset {control}"
    if value is True:
        return f"tick {control}"
    if value is ...:
        return f"set {control}"
    return f"set {control} to " + ("tab" if value == "\t" else repr(value))
