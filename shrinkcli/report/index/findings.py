"""What reproduces of a paper, in sentences. They are made from the stored verdicts, so they cannot go stale."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from statistics import mean

from shrinkcli.claims.claims import NOT_REPRODUCED, REPRODUCED, UNDECIDED
from shrinkcli.claims.printed_tables import SET
from shrinkcli.common.wording import counted, listed, percent
from shrinkcli.report.index.entries import Entry
from shrinkcli.report.index.papers import Paper
from shrinkcli.report.views.sweep import weight_of_match

TERMS = (
    "A paper leaves settings open, such as the noise or the scaling. A reading is one plausible choice of all of them, "
    "and our settings are one such choice. Square brackets hold 95 % intervals."
)
_SETTINGS_NAMED = 3
_FINDINGS = {
    REPRODUCED: ("find", "that", "and"),
    NOT_REPRODUCED: ("do not find", "that", "or"),
    UNDECIDED: ("cannot tell", "whether", "or"),
}
# Any other first word may be a name, and keeps its capital.
_COMMON_START = re.compile(r"^(The|An?|All|Almost|Both|Each|Every|No|It|In|On|With)(?= )")


def headline(paper: Paper) -> str:
    """The line with which the index opens."""
    firsts = [study.first for study in paper.studies]
    if not _verdicts(firsts):
        return "Its figures are redrawn." if paper.illustrated() else "Its claims are judged over many settings."
    text = f"Our settings reproduce {tally(firsts)}."
    if any(study.closest for study in paper.studies):
        closest = _verdicts(study.closest or study.first for study in paper.studies)
        counts = [counted(own.count(REPRODUCED), noun.removeprefix("printed ")) for noun, own in closest.items()]
        return f"{text} The closest reading, found by a search, reproduces {listed(counts)}."
    cells = [cell for entry in firsts for cell in entry.cells]
    more = sum(cell["agreeing"] > 0 and cell["ours"][0]["verdict"] != REPRODUCED for cell in cells)
    return text + f" Other readings add {more}." * bool(more)


def tally(entries: Iterable[Entry]) -> str:
    """As in "5 of 12 printed sets and 2 of 7 claims"."""
    parts = []
    for noun, own in _verdicts(entries).items():
        count, undecided = own.count(REPRODUCED), own.count(UNDECIDED)
        part = f"{count or 'none'} of {counted(len(own), noun)}"
        if count == len(own):
            part = f"all {count} {noun}s" if count > 1 else f"the one {noun}"
        parts.append(part + f" ({undecided} {UNDECIDED if noun == 'claim' else 'borderline'})" * bool(undecided))
    return listed(parts)


def findings(paper: Paper) -> str:
    """The printed cells and the main claims under our settings, and then what changes a verdict."""
    return claim_findings(paper, tally(study.first for study in paper.studies if study.first.cells)) or headline(paper)


def claim_findings(paper: Paper, cells: str = "") -> str:
    """Empty if the paper has no claim under our settings. `cells` is a tally with which to begin."""
    if not (told := list(_claim_sentences(paper))):
        return ""
    told = [f"reproduce {cells}", *told] if cells else told
    return " ".join([f"Under our settings we {'. We '.join(told)}.", *_deciding(paper)])


def weight_of_search(paper: Paper) -> str:
    """Whether a reading that matches the paper says anything of what its authors ran."""
    rates = defaultdict[str, list[float]](list)
    for readings in paper.readings:
        for number in readings.result.summary.get("printed", {}).get("numbers", []):
            noun = "set" if readings.claims[number["claim"]]["type"] == "set_equals" else "number"
            if number["decoy_rate"] is not None:
                rates[noun].append(number["decoy_rate"])
    told = [
        f"The readings match {percent(mean(own))} of the nearby {noun}s that the paper does not print, so a "
        f"matched {noun} is {weight_of_match(mean(own))} of what the authors ran."
        for noun, own in rates.items()
    ]
    named = (one for readings in paper.readings for one in readings.result.config["sweep_options"]["include"].values())
    if any(point["searched"] and not point["at"] for point in named):
        told.append("Our own settings were found by a search too.")
    return " ".join(["A wide enough search can match anything.", *told])


def _verdicts(entries: Iterable[Entry]) -> dict[str, list[str]]:
    """By the kind of thing that is judged. A sweep's claim has no one verdict, and is not counted."""
    verdicts = defaultdict[str, list[str]](list)
    for entry in entries:
        for cell in entry.cells:
            noun, ours = "printed set" if cell["metric"] == SET else "printed number", cell["ours"][0]
            verdicts[noun].append(NOT_REPRODUCED if ours["value"] is None else ours["verdict"])
        for claim in (claim for claim in entry.statements if "points" not in claim):
            verdicts["claim"].append(claim["verdict"])
    return verdicts


def _claim_sentences(paper: Paper) -> Iterator[str]:
    """A claim that several experiments share is told once, unless they disagree."""
    titles: dict[str, dict[str, list[str]]] = defaultdict(lambda: defaultdict(list))
    for study in paper.studies:
        for claim in (claim for claim in study.first.main_claims if "points" not in claim):
            titles[claim["says"]][claim["verdict"]].append(study.first.result.title)
    for verdict, (start, link, last) in _FINDINGS.items():
        clauses = [
            f"{link} {_COMMON_START.sub(lambda word: word[0].lower(), says).removesuffix('.')}"
            + f" ({listed(own[verdict])})" * (len(own) > 1)
            for says, own in titles.items()
            if verdict in own
        ]
        if clauses:
            *earlier, final = clauses
            yield f"{start} {'; '.join(earlier)}; {last} {final}" if earlier else f"{start} {final}"


def _deciding(paper: Paper) -> Iterator[str]:
    names = Counter(name for one in paper.readings for claim in one.statements for name in one.deciding(claim))
    if commonest := [name for name, _ in names.most_common(_SETTINGS_NAMED)]:
        yield f"Other readings give other verdicts, and what decides is most often {listed(commonest, 'or')}."
