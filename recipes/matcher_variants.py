"""Makes up other spellings of a name, and like names of other parties. The rules are model-written."""

from collections import defaultdict

from matcher_words import CLASSES, LEGAL_SPELLINGS, SYNONYMS

VOWELS, LETTERS = "aeiou", "abcdefghijklmnopqrstuvwxyz"
CONSONANTS, SOUNDS = "bdfgjklmnprstvz", ["bpfvw", "ckgq", "jg", "jzsc", "dt", "jyi"]
SPELLINGS = [
    own.split(":")
    for own in """
    i:y i:ee u:oo u:ou v:w k:c k:q f:ph s:z sh:ch kh:h kh:ch j:dj j:y ks:x t:th d:dh a:aa a:e o:u e:i ai:ay
    ei:ey ov:off ev:yev ts:tz ch:tch zh:j ia:iya u:ue o:oe a:ae s:ss l:ll m:mm n:nn t:tt d:dd b:v g:gh
    sh:sch
    """.split()
]
FORMS = "ltd inc llc corp co gmbh ag sa bv nv plc srl spa sl ab oy kft jsc pjsc sas ltda llp lp".split()
FORMS += ["ltd", "ltd", "inc", "llc", "sa"]
FORMS += ["pvt ltd", "co ltd", "pty ltd", "sa cv", "sdn bhd", "gmbh & co kg"]
BRANCHES = """
    holdings holding international finance capital services europe asia india usa uk america trading
    investments foundation properties logistics leasing insurance bank energy solutions retail global
    ventures partners north south east west china japan canada deutschland france singapore
    """.split()
TITLES = sorted(word for word in CLASSES["title"] if word.isascii())
NUMBERS = [
    ["1", "2", "3", "4", "5", "12", "21", "2019", "2020"],
    ["i", "ii", "iii", "iv", "v", "vi"],
    list("abcd"),
]
AROUND = CLASSES["title"] | CLASSES["legal"] | CLASSES["minor"] | CLASSES["generation"]


class Variants:
    """Changes names, given as lists of words. `people` and `bodies` lend their words to the changes."""

    def __init__(self, random, people, bodies, nicknames, known):
        self.random, self.synonyms, self.nicknames = random, defaultdict(list), defaultdict(list)
        for own in SYNONYMS[: -len(LEGAL_SPELLINGS)]:
            for word in own:
                self.synonyms[word] += [other for other in own if other != word and other.isascii()]
        for nickname, name in nicknames:
            self.nicknames[name].append(nickname)
        people = [own for own in people if len(own) > 1 and len(own[0]) > 2 and own[0] not in AROUND]
        self.given, self.surnames = [own[0] for own in people], [own[-1] for own in people]
        self.known = known
        self.body_words = [word for own in bodies for word in own if word not in AROUND and len(word) > 2]
        # Common given names that differ by a letter or two, such as Mario and Maria, or Daniel and Daniela.
        counts, self.lookalikes = defaultdict(int), defaultdict(list)
        for word in self.given:
            counts[word] += 1
        for word in sorted(word for word in counts if counts[word] >= 2):
            self.lookalikes[word[:3]].append(word)
        self.twin_pairs = [(word, own) for word in counts if len(word) > 4 for own in self.twins(word)]

    def near(self, word):
        """List the words that differ by one unlike consonant, as Rakesh does from Rajesh."""
        found = []
        for at in range(len(word)):
            unlike = [
                own for own in CONSONANTS if not any(own in alike and word[at] in alike for alike in SOUNDS)
            ]
            found += [
                word[:at] + own + word[at + 1 :]
                for own in unlike
                if word[at] in CONSONANTS or at == len(word) - 1
            ]
            found += [
                word[:at] + own + word[at:] for own in unlike if own not in word[max(at - 1, 0) : at + 1]
            ]
        return found

    def twins(self, word):
        return [own for own in self.near(word) if own in self.known] if word in self.known else []

    def choose(self, **weights):
        return self.random.choices(list(weights), list(weights.values()))[0]

    def misspelt(self, word):
        pick = self.random.choice
        if len(word) < 4 or not word.isalpha():
            return word
        swaps = [(a, b) for own in SPELLINGS for a, b in (own, own[::-1]) if a in word]
        at = self.random.randrange(1, len(word) - 1)
        match self.choose(spelling=6 * bool(swaps), drop=1, swap=1, double=0.5, change=1):
            case "spelling":
                return word.replace(*pick(swaps), 1)
            case "drop":
                return word[:at] + word[at + 1 :]
            case "swap":
                return word[:at] + word[at + 1] + word[at] + word[at + 2 :]
            case "double":
                return word[:at] + word[at] + word[at:]
        return word[:at] + pick(VOWELS if word[at] in VOWELS else LETTERS) + word[at + 1 :]

    def dressed(self, words, is_person):
        """Give a name as a register might hold it: with more names, or with a legal form."""
        pick, chance = self.random.choice, self.random.random()
        if not is_person:
            return (
                words + pick(FORMS).split() if chance < 0.6 and not CLASSES["legal"] & set(words) else words
            )
        if chance < 0.15:
            return [words[0], pick(self.given), *words[1:]]
        if chance < 0.25:
            return [words[0], *[pick(self.given)][: chance < 0.2], *words[1:], pick(self.surnames)]
        return [*words, pick(["jr", "sr", "ii", "iii"])] if chance < 0.28 else words

    def same(self, words, is_person):
        """Give another spelling of the name."""
        words, pick, at = list(words), self.random.choice, self.random.randrange(len(words))
        cores = [word for word in words if word not in AROUND]
        several, known = len(words) > 1, [at for at, word in enumerate(words) if self.synonyms.get(word)]
        shared = {
            "misspell": 4,
            "join": 0.7 * several,
            "cut": (0.5 if is_person else 1.5) * (len(" ".join(words)) > 18),
            "synonym": 3 * bool(known),
            "keep": 1,
        }
        if is_person:
            change = self.choose(
                **shared,
                turn=2.5 * several,
                initials=1.5 * several,
                title=1.5,
                middle=4 * (len(words) > 2),
                second_surname=1.5 * (len(words) > 2),
                nickname=4 * (words[0] in self.nicknames),
                particles=2 * (1 < len(cores) < len(words)),
            )
        else:
            change = self.choose(
                **shared,
                form=5,
                generic=1.5,
                acronym=0.7 * (len(cores) > 2),
                shorten=1,
                turn=0.3 * several,
                particles=2 * (0 < len(cores) < len(words)),
                with_acronym=0.3 * (len(cores) > 2),
            )
        match change:
            case "misspell":
                slip = self.misspelt(words[at])
                words[at] = (
                    words[at] if is_person and slip in self.known and slip in self.twins(words[at]) else slip
                )
            case "join" if self.random.random() < 0.3:
                words = ["".join(words)]
            case "join":
                at = min(at, len(words) - 2)
                words[at : at + 2] = [words[at] + words[at + 1]]
            case "cut":
                text = " ".join(words)
                words = text[: self.random.randrange(max(15, len(text) * 2 // 3), len(text))].split()
            case "synonym":
                at = pick(known)
                words[at] = pick(self.synonyms[words[at]])
            case "turn":
                words = words[-1:] + words[:-1] if self.random.random() < 0.7 else words[1:] + words[:1]
            case "initials":
                first = pick([0, 0, 1]) if len(words) > 2 else 0
                words[first:-1] = [word[0] for word in words[first:-1]]
            case "title":
                words = [
                    pick(["mr", "mrs", "ms", "dr", "dr", "prof", "shri", pick(TITLES), pick(TITLES)]),
                    *words,
                ]
            case "middle":
                del words[self.random.randrange(1, len(words) - 1)]
            case "second_surname":
                del words[-1]
            case "nickname":
                words[0] = pick(self.nicknames[words[0]])
            case "particles":
                words = cores
            case "form" if forms := [word for word in words if word in CLASSES["legal"]]:
                rest = [word for word in words if word not in forms]
                words = pick([rest, rest, rest, forms + rest, rest + forms[-1:]])
            case "form":
                words += pick(FORMS).split()
            case "generic":
                words = pick(
                    [
                        ["the", *words],
                        ["the", *words],
                        ["ms", *words],
                        [*words, "co"],
                        [*words, "corp"],
                        [*words, "group"],
                        [*cores, "co"],
                    ]
                )
            case "acronym":
                words = [
                    "".join(word[0] for word in cores),
                    *(word for word in words if word in CLASSES["legal"]),
                ]
            case "with_acronym":
                words.append("".join(word[0] for word in cores))
            case "shorten" if at and len(words[at]) > 6:
                words[at] = words[at][: pick([3, 4, 4, 5])]
        return words or cores or ["x"]

    def other(self, words, is_person, is_foreign=False):
        """Give the name, which may gain a word, and that of a relative or of a sister company."""
        words, other, pick = list(words), list(words), self.random.choice
        at = pick([at for at, word in enumerate(words) if word not in AROUND] or [0])
        if is_person:
            alike = [
                own
                for own in self.lookalikes.get(words[0][:3], ())
                if own != words[0] and own not in self.synonyms.get(words[0], ())
            ]
            place = pick([0, 0, -1])
            twins = self.twins(words[place])
            change = self.choose(
                twin=6 * bool(twins),
                twin_pair=4 * (not is_foreign),
                consonant=4 * is_foreign,
                given=4,
                surname=3,
                alike=2.5 * bool(alike),
                middle=2,
                initial=1,
                generation=1,
                sex=1,
                near=1.5,
                part=1.5,
            )
        else:
            change = self.choose(
                letter=6 * (len(words[at]) < 5),
                word=4,
                branch=4,
                number=1.5,
                form=1.2,
                near=1.5,
                part=3 * (len(words) > 2),
            )
        match change:
            case "twin":
                other[place] = pick(twins)
            case "twin_pair":
                words[place], other[place] = pick(self.twin_pairs)
            case "consonant":  # across scripts, a slip of the keyboard is the less likely cause
                other[0] = pick(self.near(words[0]))
            case "letter":
                cut = self.random.randrange(len(words[at]))
                other[at] = words[at][:cut] + pick(LETTERS) + words[at][cut + 1 :]
            case "given":
                other[0] = pick(self.given)
            case "surname":
                other[-1] = pick(self.surnames)
            case "alike":
                other[0] = pick(alike)
            case "middle":
                cut = pick([1, 1, 20])
                words[1:-1], other[1:-1] = [pick(self.given)[:cut]], [pick(self.given)[: pick([cut, 20])]]
            case "initial":
                other[0] = pick(self.given)[0]
            case "generation":
                first, second = pick(
                    [("jr", "sr"), ("sr", "jr"), ("ii", "iii"), ("jr", "iii"), ("iv", "iii")]
                )
                words, other = [*words, first], [*other, second]
            case "sex" if self.random.random() < 0.5:
                words, other = (
                    [pick(["mr", "mr", "shri", "herr"]), *words],
                    [pick(["mrs", "ms", "smt", "frau"]), *other],
                )
            case "sex":
                other[0] = other[0][:-1] + "a" if other[0][-1] == "o" else other[0] + "a"
                other[-1] += "a" * other[-1].endswith(("ov", "ev", "in"))
            case "near":  # too far for a slip
                cut = min(len(words[at]) // 2, 4)
                ending = pick(self.surnames)
                other[at] = pick(
                    [words[at][: cut + 1] + ending[-4:], ending[:2] + words[at][max(cut - 1, 1) :]]
                )
            case "part":
                other = [words[pick([0, -1])]] if is_person else words[:at] + words[at + 1 :]
            case "word":
                other[at] = pick(self.body_words)
            case "branch":
                end = max((at + 1 for at, word in enumerate(words) if word not in AROUND), default=1)
                other[end:end] = [pick([pick(BRANCHES), pick(self.body_words)])]
            case "number":
                first, second = self.random.sample(pick(NUMBERS), 2)
                words[at + 1 : at + 1], other[at + 1 : at + 1] = (
                    [first][: self.random.random() < 0.8],
                    [second],
                )
            case "form":
                rest = [word for word in words if word not in CLASSES["legal"]] or words
                first, second = self.random.sample(
                    "ltd inc llc gmbh ag sa bv plc srl spa ab kft lp".split(), 2
                )
                words, other = [*rest, first], [*rest, second]
        return words, other
