"""Cuts a sentence's terms into statements, one for each head: a clot, a word such as "patent", another finding."""

from vte_models.rules.after_head import read_after
from vte_models.rules.before_head import read_before
from vte_models.rules.clauses import cut, governs
from vte_models.rules.presence import settle
from vte_models.rules.statement import NOTHING, Statement
from vte_models.rules.vocabulary import Term

_ENDS_A_PHRASE = frozenset(
    "comma and or with link versus which break no not hedge colon there copula shows resolved".split()
)


def read_statements(terms: list[Term]) -> list[Statement]:
    statements: list[Statement] = []
    earlier: Statement | None = None
    start, follows_clot = 0, False
    for index, term in enumerate(terms):
        kind = term.kind
        if kind == "head" or (kind == "two_way" and not governs(terms, index, follows_clot)):
            if earlier and start < index:
                run = terms[start:index]
                if (term.code == "finding" or term.code == "flow") and earlier.head.role == "clot":
                    if _ENDS_A_PHRASE.isdisjoint([each.role for each in run]):
                        continue  # a noun within the clot's own phrase: "thrombus of a subacute process in ..."
                if at := cut(run, term, earlier):
                    read_after(earlier, run[:at])
                    start += at
            earlier = read_before(term, terms[start:index])
            statements.append(earlier)
            start, follows_clot = index + 1, follows_clot or term.role == "clot"
    if earlier is None:
        return [read_before(NOTHING, terms)]
    if start < len(terms) and (rest := read_after(earlier, terms[start:])):
        statements.append(read_before(NOTHING, rest))
    settle(statements)
    return statements
