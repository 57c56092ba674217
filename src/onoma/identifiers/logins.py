"""Find e-mail addresses, handles, and the logins in paths, links and logs."""

import re
from collections.abc import Iterator

from onoma.identifiers.words import BLOCK, Found, pattern, word_key, word_keys

LOGIN = r"[$latin\d_](?:[$latin\d_.-]{0,62}[$latin\d_])?(?![$latin\d_])"
_LONGEST_MAILBOX = 130
_MAILBOX = r"(?<![$letters\d_])[$letters\d_][$letters\d_.+%'-]*+\Z"
_AT = {"@": "@", "(": r"\((?i:at)\)", "[": r"\[(?i:at)\]"}
_DOT = r"(?:\.|\ ?[(\[](?i:dot|punkt|punto|punt)[)\]]\ ?|\ dot\ )"
_DOMAIN = rf"(?:[$letters\d_-]{{1,63}}+{_DOT}){{1,8}}(?!(?:png|jpe?g|svg|gif)\b)(?:[a-z]{{2,24}}|[A-Z]{{2,24}}|[A-Z][a-z]{{1,2}}\b|[$indian]{{2,12}})"
_SPELT_OUT = r"\b[\w.-]{1,40}(?:\ dot\ \w{1,20}){0,2}\ at\ (?:[\w-]{1,40}\ dot\ ){1,3}[a-z]{2,4}\b"
_SITES = """github.com gitlab.com bitbucket.org twitter.com x.com instagram.com facebook.com t.me paypal.me
    linkedin.com/in xing.com/profile researchgate.net/profile huggingface.co keybase.io"""
_AFTER_SITE = "|".join(rf"(?<=\b{re.escape(site)}.)" for site in _SITES.split())
# A pattern runs only if the text has its key, which is far quicker to tell.
_PLACES = {
    "/": rf"""/(?: (?:home/|[Uu]sers/|u/|user/|people/|profile/|~)(?!\d|[\w-]{{1,40}}\.(?:html?|php|aspx?)\b) | (?<=\bu/)(?=\w{{3}})
        | (?:{_AFTER_SITE})(?<!pic\.twitter\.com/)
        | (?<=:/)/(?=[^\s@/]{{1,130}}@) )((?<=//)[^\s@/█]+|{LOGIN})""",
    "@": rf"@git(?:hub|lab)\.com:({LOGIN})",
    "\\": rf"""\\(?: (?i:users|benutzer|usuarios|home|documents\ and\ settings)\\+ | (?<=[A-Z]{{3}}\\)\\?(?=[a-z]{{3}}[\w.-]{{0,30}}+(?![\\{{])) )
        ((?<=[sS]\\)[^\\/\n█]{{1,30}}(?=\\)|{LOGIN})""",
    "[": rf"\ -\ ({LOGIN})\ \[\d\d/",
    "=": rf"uid=\d+\(({LOGIN})\)",
    "sudo": rf"sudo(?:\[\d+\])?:\ +({LOGIN})\ :",
    " from ": rf"for\ (?:(?<=password\ for\ )|(?<=publickey\ for\ ))({LOGIN})\ from\ ",
    "ser": rf"""ser(?<=\b[Uu]ser)(?:
        (?:name)?\ (?:is\ )?["'`](?={LOGIN}["'`]) | (?:name)?\ (?=[a-z]+[._\d]\w) | name\ is\ (?=[\w.-]+(?:[.,!]|\Z|\ and|\n))
      | (?<=[Ii]nvalid\ user)\ | (?<=ed\ for\ user)\ | \ (?={LOGIN}\ (?:logged|signed)\ (?:in|out|on|off)) )({LOGIN})""",
}
CUES = ("ser ", "sername ", " dot ")
"""A text with no digit and no punctuation has an address or a login only if it has one of these."""


def find_logins(text: str) -> Iterator[Found]:
    """Yield the e-mail addresses and the logins that need no label."""
    for cue, signs in _AT.items():
        if cue in text:
            yield from filter(None, (_around_at_sign(text, sign) for sign in pattern(signs).finditer(text)))
    if " dot " in text:
        yield from ((*address.span(), "EMAIL") for address in pattern(_SPELT_OUT).finditer(text))
    for cue, place in _PLACES.items():
        if cue in text:
            yield from (
                (*login.span(1), "USER") for login in pattern(place).finditer(text) if is_somebody(login[1])
            )


def is_somebody(word: str) -> bool:
    """Tell a name or a login from a word such as "root", "unknown" or "null"."""
    return word_key(word) not in word_keys("nobody")


def _around_at_sign(text: str, sign: re.Match[str]) -> Found | None:
    start, end = sign.span()
    if text[start - 1 : start] == text[end : end + 1] == " ":
        start, end = start - 1, end + 1
    before = text[max(start - _LONGEST_MAILBOX, 0) : start].rpartition(" ")[2]
    if pattern(r"://[^/]+\Z").search(before):
        return None
    mailbox = pattern(_MAILBOX).search(text, start - len(before), start)
    if mailbox and (domain := pattern(_DOMAIN).match(text, end)):
        return None if mailbox[0] == "git" else (mailbox.start(), domain.end(), "EMAIL")
    login = pattern(LOGIN).match(text, sign.end())
    if sign[0] != "@" or not login:
        return None
    if mailbox:
        # A login at a host, or a UPI address; but not "tod@s", "react@18.2.0" or "icon@2x.png".
        is_host = pattern(r"[A-Za-z][\w-]{2} | \d+(?:\.\d+){3}").match(login[0]) and is_somebody(login[0])
        return (
            (*mailbox.span(), "USER")
            if is_host and (mailbox[0].islower() or "." in mailbox[0]) and is_somebody(mailbox[0])
            else None
        )
    is_code = pattern(r"[({] | /[a-z]").match(text, login.end()) and text[start - 1 : start] != "/"
    is_handle = pattern(r"(?![\d.]+(?:[ap]m|h)?\Z)..").match(login[0]) and is_somebody(login[0])
    return (*login.span(), "USER") if is_handle and not is_code and text[start - 1 : start] != BLOCK else None
