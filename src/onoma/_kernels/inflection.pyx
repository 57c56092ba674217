"""Lists the stems that a word may be an inflected form of. `text/endings.py` has the rules. It keeps the GIL."""

cimport cython

cdef enum:
    # A letter of Korean or of an Indian script is a syllable.
    SHORTEST_STEM = 3, SHORTEST_SYLLABIC_STEM = 2, FIRST_SYLLABIC = 0x900


@cython.final
cdef class Stemmer:
    """`replaced` gives what each ending stands in place of. `prefixes` are single letters."""

    cdef dict replaced, without_ending
    cdef frozenset prefixes
    cdef Py_ssize_t shortest_latin

    def __cinit__(self, replaced, prefixes, Py_ssize_t shortest_latin):
        self.prefixes, self.shortest_latin, self.without_ending = frozenset(prefixes), shortest_latin, {}
        # With every tail of an ending, so that the search of a word stops where no ending goes on.
        self.replaced = {ending[cut:]: [] for ending in replaced for cut in range(len(ending))}
        self.replaced.update({ending: sorted(stems) for ending, stems in replaced.items()})
        # What a word may have lost for no ending at all is of its own script, which a block of 128 tells.
        for lost in filter(None, self.replaced.pop("", ())):
            self.without_ending.setdefault(ord(lost[0]) >> 7, []).append(lost)

    def forms(self, str word not None):
        """Give the word, and then its stems, the longest first."""
        cdef Py_ssize_t size = len(word), shortest = self.shortest_latin, cut
        cdef list forms = [word], replacements
        cdef str replaced
        if size < 2:
            return (word,)
        if not word.isascii():
            shortest = SHORTEST_SYLLABIC_STEM if word[0] >= FIRST_SYLLABIC else SHORTEST_STEM
        if size > shortest and word[:1] in self.prefixes:
            forms.append(word[1:])
        for cut in range(size, 1, -1):
            if cut == size:
                replacements = self.without_ending.get(<int>word[size - 1] >> 7, [])
            elif (replacements := self.replaced.get(word[cut:])) is None:
                break
            for replaced in replacements:
                if cut + len(replaced) >= shortest and (stem := word[:cut] + replaced) not in forms:
                    forms.append(stem)
        return tuple(forms)
