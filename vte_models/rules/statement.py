"""A statement: one head (a clot, a word such as "patent", another finding) with all that is said of it."""

from msgspec import Struct

from vte_models.rules.vocabulary import Term, make_term

# The head of a statement that has none, and the mark of the head's position in a list of places.
NOTHING = make_term("nothing", "nothing", "")
BETWEEN_PLACES = frozenset({"comma", "and", "or", "in", "of", "extend", "for"})
AGES = frozenset({"acute", "subacute", "chronic"})


class Statement(Struct, gc=False):
    """`marks` holds the codes of its modifiers ("acute", "known", "further"), the roles of small words before its
    head ("the", "a", "seen", "copula", "shows", "there", "comma", "for", "in", "which", "unknown"), and these facts of
    grammar:

    verb         it has a verb, and "past" if that is in the past tense
    subject      its places came before its head
    titled       it follows the name of an exam
    name         it is part of a name: "PE protocol"
    label        it is a field's label, and "answered" once the field has a value
    confirmed    a "yes" follows it
    conditional  it follows "if"
    contained    it is said not to have spread
    granted      it is spoken of as a known fact
    beside       what follows it is only a landmark
    sited        it lies in a place that the dictionary lacks
    same         it renames the statement before: "defect, consistent with embolus"
    spent        it is a trailing predicate that has been applied to the statements before
    """

    head: Term
    places: list[Term]  # in order, with the prepositions and conjunctions between them
    marks: set[str]
    joint: str = ""  # what joins it to the statement before
    state: str = ""  # "" until a cue or its neighbours say otherwise, which is to say present
    cue: Term | None = None

    def end_cue(self) -> None:
        self.state, self.cue = "", None

    def cued_by(self, *phrases: str) -> bool:
        return self.cue is not None and self.cue.phrase in phrases

    def needs_earlier_subject(self) -> bool:
        """After "but", "contains thrombus", "thrombosed" and "free of clot" still speak of the same vessel."""
        return "shows" in self.marks or self.head.phrase == "thrombosed" or self.cued_by("free of", "free from")

    def drop_measured(self) -> bool:
        """In "segmental emboli, pulmonary trunk 28 mm", the trunk is named only to be measured."""
        places = self.places
        if self.head.role != "clot" or not places or places[-1].role != "pulmonary_artery":
            return False
        if len(places) > 1 and places[-2].role != "comma":
            return False
        places.pop()
        return True
