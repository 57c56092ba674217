"""Find e-mail addresses, the names beside them, handles, and the logins in paths, links and logs."""

import re
from collections.abc import Iterator

from onoma.identifiers.labels import nested_field
from onoma.identifiers.words import BLOCK, Found, ending_at, pattern, word_key, word_keys

_LONGEST_MAILBOX = 130
# A pattern runs only if the text has its key, which is far quicker to tell.
_AT_SIGNS = {"@": "@", "(": r"\((?i:at)\)", "[": r"\[(?i:at)\]"}
_PLACES = {
    "/": "$LOGIN_IN_LINK",
    "\\": "$LOGIN_IN_WINDOWS",
    "ser": "$LOGIN_AFTER_USER",
    "@": r"@git(?:hub|lab)\.com:($LOGIN)",
    "[": r"\ -\ ($LOGIN)\ \[\d\d/",
    "=": r"uid=\d{1,10}\(($LOGIN)\)",
    "sudo": r"sudo(?:\[\d{1,10}\])?:\ {1,20}($LOGIN)\ :",
    " from ": r"for\ (?:(?<=password\ for\ )|(?<=publickey\ for\ ))($LOGIN)\ from\ ",
}
CUES = ("ser ", "sername ", " dot ", "assword is ")
"""A text with no digit and no punctuation has an identifier only if it has one of these."""


def find_logins(text: str) -> Iterator[Found]:
    """Yield the e-mail addresses and the logins that need no label."""
    for cue, signs in _AT_SIGNS.items():
        if cue in text:
            for found in filter(None, (_around_at_sign(text, own) for own in pattern(signs).finditer(text))):
                yield found
                yield from _display_name(text, *found[:2]) if found[2] == "EMAIL" else ()
    for nest in pattern("$JSON_OBJECT").finditer(text) if "{" in text else ():
        for member in pattern("$JSON_LOGIN").finditer(text, *nest.span(2)):
            if nested_field(nest[1], member[1]) == "user" and is_somebody(member[2]):
                yield *member.span(2), "USER"
    if " dot " in text:
        yield from ((*address.span(), "EMAIL") for address in pattern("$SPELT_OUT_EMAIL").finditer(text))
    for cue, place in _PLACES.items():
        if cue in text:
            yield from (
                (*login.span(1), "USER") for login in pattern(place).finditer(text) if is_somebody(login[1])
            )


def is_somebody(word: str) -> bool:
    """Tell a name or a login from a word such as "root", "unknown" or "null"."""
    key = word_key(word)
    return key not in word_keys("nobody") and key not in word_keys("blank")


def _display_name(text: str, start: int, end: int) -> list[Found]:
    """Give the name that goes with an e-mail address, unless that is an office's or a firm's."""
    name = ending_at("$NAME_BEFORE_EMAIL", text, start) or pattern("$NAME_AFTER_EMAIL").match(text, end)
    if not name:
        return []
    mailbox, _, domain = text[start:end].lower().partition("@")
    words = word_key(name[1]).replace(",", "").split()
    is_firm = words[0] in domain.split(".") or not (is_somebody(words[0]) and is_somebody(words[-1]))
    return [] if is_firm or {mailbox, *words} & word_keys("role") else [(*name.span(1), "PER")]


def _around_at_sign(text: str, sign: re.Match[str]) -> Found | None:
    start, end = sign.span()
    if text[end : end + 1] == " ":  # as people disguise an address, and as OCR reads one
        start, end = start - (text[start - 1 : start] == " "), end + 1
    before = text[max(start - _LONGEST_MAILBOX, 0) : start].rpartition(" ")[2]
    if pattern(r"://[^/]+\Z").search(before):
        return None
    mailbox = pattern("$MAILBOX").search(text, start - len(before), start)
    if mailbox and (domain := pattern("$DOMAIN").match(text, end)):
        return None if mailbox[0] == "git" else (mailbox.start(), domain.end(), "EMAIL")
    login = pattern("$LOGIN").match(text, sign.end())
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
