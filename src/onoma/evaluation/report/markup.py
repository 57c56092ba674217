"""HTML in which text is escaped unless it is known to be markup."""

from html import escape


class Html(str):
    """Markup that `tag` has made."""


def tag(name: str, *children: str, **attributes: str | float) -> Html:
    """`class_` gives the attribute class, and `text_anchor` gives text-anchor."""
    opening = name
    for key, value in attributes.items():
        text = f"{value:.1f}" if isinstance(value, float) else escape(str(value))
        opening += f' {key.rstrip("_").replace("_", "-")}="{text}"'
    return Html(f"<{opening}>{join(*children)}</{name}>")


def join(*children: str) -> Html:
    return Html("".join(child if isinstance(child, Html) else escape(child) for child in children))
