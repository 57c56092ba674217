"""Find e-mail addresses, handles, and the logins in paths, links and logs."""

import re
from collections.abc import Iterator

from onoma.identifiers.words import BLOCK, Found, pattern, word_key, word_keys

LOGIN = r"[$letters\d_](?:[$letters\d_.-]{0,62}[$letters\d_])?(?![$letters\d_])"
_LONGEST_MAILBOX = 64
_MAILBOX = r"[$letters\d_][$letters\d_.+%'-]*+\Z"
_AT = r"@ | \((?i:at)\) | \[(?i:at)\]"
_DOT = r"(?:\.|\ ?[(\[](?i:dot|punkt|punto|punt)[)\]]\ ?|\ dot\ )"
_DOMAIN = rf"(?:[$letters\d_-]{{1,63}}+{_DOT}){{1,8}}(?!(?:png|jpe?g|svg|gif)\b)(?:[A-Za-z]{{2,24}}|[$indian]{{2,12}})"
_SPELT_OUT = r"\b[\w.-]{1,40}(?:\ dot\ \w{1,20}){0,2}\ at\ (?:[\w-]{1,40}\ dot\ ){1,3}[a-z]{2,4}\b"
_SITES = """github\\.com|gitlab\\.com|bitbucket\\.org|twitter\\.com|x\\.com|instagram\\.com|facebook\\.com|fb\\.com|t\\.me
    |paypal\\.me|linkedin\\.com/(?:in|pub)|xing\\.com/profile|researchgate\\.net/profile|huggingface\\.co|keybase\\.io"""
# Each pattern runs only if the text has the words that it is listed under, which is far quicker to tell.
_PLACES = {
    ("/home/", "sers/", "/u/", "/user/", "/~", "/people/", "/profile/"): rf"""
        /(?:home/|[Uu]sers/|u/|user/|people/|profile/|~)(?=[^\d])({LOGIN})""",
    (":\\", "\\home"): rf"\\(?i:users|benutzer|usuarios|home|documents\ and\ settings)\\+([^\\/\n█]{{1,30}}(?=\\)|{LOGIN})",
    (".com/", ".com:", ".org/", ".me/", ".net/", ".co/", ".io/"): rf"\b(?:{_SITES})(?:/|:(?!\d))({LOGIN})",
    ("\\",): rf"\\(?<=[A-Z]{{3}}\\)\\?([a-z][a-z0-9._-]{{2,30}}\b)(?![\\{{])",
    ("://",): rf"://({LOGIN}(?::[^\s@/]{{1,64}})?)@",
    (" - ",): rf"\ -\ ({LOGIN})\ \[\d\d/",
    ("uid=",): rf"uid=\d+\(({LOGIN})\)",
    ("sudo",): rf"sudo(?:\[\d+\])?:\ +({LOGIN})\ :",
    (" for ",): rf"\ for\ (?:(?<=password\ for\ )|(?<=publickey\ for\ ))({LOGIN})\ from\ ",
    ("ser ", "sername "): rf"""ser(?<=\b[Uu]ser)(?:
        (?:name)?\ (?:is\ )?["'`](?={LOGIN}["'`]) | (?:name)?\ (?=[a-z]+[._\d]\w) | name\ is\ (?=[\w.-]+(?:[.,!]|\Z|\ and|\n))
      | (?<=[Ii]nvalid\ user)\ | (?<=ed\ for\ user)\ | \ (?={LOGIN}\ (?:logged|signed)\ (?:in|out|on|off)) )({LOGIN})""",
}
CUES = ("ser ", "sername ", " dot ")
"""A text with no digit and no punctuation has an address or a login only if it has one of these."""


def find_logins(text: str) -> Iterator[Found]:
    """Yield the e-mail addresses and the logins that need no label."""
    for sign in pattern(_AT).finditer(text):
        if found := _around_at_sign(text, sign):
            yield found
    if " dot " in text:
        yield from ((*address.span(), "EMAIL") for address in pattern(_SPELT_OUT).finditer(text))
    for cues, place in _PLACES.items():
        if any(map(text.__contains__, cues)):
            yield from ((*login.span(1), "USER") for login in pattern(place).finditer(text) if is_somebody(login[1]))


def is_somebody(word: str) -> bool:
    """Tell a name or a login from a word such as "root", "unknown" or "null"."""
    return word_key(word) not in word_keys("nobody")


def _around_at_sign(text: str, sign: re.Match[str]) -> Found | None:
    start, end = sign.span()
    if text[start - 1 : start] == text[end : end + 1] == " ":
        start, end = start - 1, end + 1
    mailbox = pattern(_MAILBOX).search(text, max(start - _LONGEST_MAILBOX, text.rfind(" ", max(start - 64, 0), start), 0), start)
    if mailbox and (domain := pattern(_DOMAIN).match(text, end)):
        return None if mailbox[0] == "git" else (mailbox.start(), domain.end(), "EMAIL")
    login = pattern(LOGIN).match(text, sign.end())
    if sign[0] != "@" or not login:
        return None
    if mailbox:
        # A login at a host, or a UPI address; but not "tod@s", "react@18.2.0" or "icon@2x.png".
        is_host = pattern(r"[A-Za-z][\w-]{2} | \d+(?:\.\d+){3}").match(login[0]) and is_somebody(login[0])
        return (*mailbox.span(), "USER") if is_host and is_somebody(mailbox[0]) else None
    is_code = pattern(r"[({] | /[a-z]").match(text, login.end()) and text[start - 1 : start] != "/"
    is_handle = pattern(r"(?![\d.]+(?:[ap]m|h)?\Z)..").match(login[0]) and is_somebody(login[0])
    return (*login.span(), "USER") if is_handle and not is_code and text[start - 1 : start] != BLOCK else None
