"""Runs an evaluation on a labelled file or on reviews, prints its tables and writes what was asked for."""

import sys
from collections.abc import Iterable
from pathlib import Path

import msgspec
import rich.box
import rich.console
import rich.table

from jobs.files import private_file, read_labelled, write_rows
from jobs.files.writing import check_output
from jobs.progress import counted, progress, say, warn
from jobs.settings import Settings
from vte_models import Labeller
from vte_models.errors import VteError
from vte_models.evaluation import readers, scoring
from vte_models.evaluation.baselines import YU_FEATURES, load_baselines
from vte_models.evaluation.corpus import Corpus, analyse
from vte_models.evaluation.tables import Table, evaluation_tables
from vte_models.evaluation.tasks import TASKS
from vte_models.evaluation.yu_table import yu_table
from vte_models.labeller import ModelLabeller
from vte_models.neural.devices import share_cores
from vte_models.training.seen import unseen

_PIPED_WIDTH = 160


def evaluate_file(
    settings: Settings, file: Path, model: Path | None, out: Path | None, errors: Path | None, seed: int
) -> None:
    _check_outputs(out, errors, file)
    corpus = _read_corpus(file, settings.vocabulary)
    if model and (seen := len(corpus.rows) - len(unseen(model, corpus.rows))):
        print(f"The model learnt from {seen:,} of these reports, so its figures here flatter it.")
    _evaluate(corpus, model, settings.vocabulary, out, errors, seed)


def evaluate_reviews(
    settings: Settings, sample_id: int | None, model: Path | None, out: Path | None, errors: Path | None, seed: int
) -> None:
    from jobs.review.answer_key import reviewed_corpus

    _check_outputs(out, errors)
    corpus, description = reviewed_corpus(settings, sample_id, model)
    print(description)
    _evaluate(corpus, model, settings.vocabulary, out, errors, seed)


def _evaluate(
    corpus: Corpus, model: Path | None, vocabulary: Path | None, out: Path | None, errors: Path | None, seed: int
) -> None:
    labeller = Labeller.load(model, vocabulary) if model else Labeller(vocabulary)
    if isinstance(labeller, ModelLabeller):
        baselines = load_baselines(labeller.folder)
        with progress("Reading with the network", len(corpus.rows)) as advance:
            readings = readers.read_with_model(corpus, labeller, advance)
    else:
        baselines, readings = None, readers.read_by_rules(corpus)
    answers = {
        name: dict(readers.answers(name, corpus, readings, baselines, seed))
        for name, task in TASKS.items()
        if task.truth(corpus.rows)
    }
    evaluation = scoring.score(corpus, readings, answers, labeller.rules_version, labeller.model_version)
    print(
        f"{counted(evaluation.reports, 'report')} scored, {len(corpus.rejected):,} rejected. "
        f"Rules {evaluation.rules_version}, model {evaluation.model_version or 'none'}. "
        "Each figure is followed by its 95% interval."
    )
    _print(evaluation_tables(evaluation))
    if errors:
        write_rows(errors, scoring.ERROR_COLUMNS, scoring.list_errors(corpus, readings, answers))
        say(f"Wrote the errors to {errors}, which holds report text.")
    if out:
        from vte_models.evaluation.plots import plots

        _write_json(out / "evaluation.json", evaluation)
        for name, figure in plots(corpus, answers):
            with private_file(out / f"{name}.png") as image:
                figure.savefig(image, format="png")
        say(f"Wrote the results and plots to {out}.")


def reproduce_papers(
    file: Path,
    encoders: list[str] | None,
    vocabulary: Path | None,
    out: Path | None,
    epochs: int | None,
    replicates: int,
    seed: int,
) -> None:
    """No `encoders` means the default one; None leaves out Deng's tables, which need a network."""
    _check_outputs(out)
    corpus = _read_corpus(file, vocabulary)
    tables: list[Table] = []
    if encoders is None:
        say("Deng's tables need the network, so --rules-only leaves them out.")
    else:
        share_cores()
        from vte_models.training.deng_tables import deng_tables, variants
        from vte_models.training.pretrained import choose_encoders

        encoders, _ = choose_encoders(encoders, warn)
        with progress("Training Deng's variants", len(variants(corpus, encoders))) as advance:
            tables += deng_tables(corpus, encoders, epochs, seed, advance)
    with progress("Refitting Yu's models", len(YU_FEATURES) * (replicates + 1)) as advance:
        tables.append(yu_table(corpus, replicates, seed, advance))
    _print(tables)
    if out:
        _write_json(out / "papers.json", {"format": 1, "tables": [table._asdict() for table in tables]})
        say(f"Wrote the tables to {out}.")


def _read_corpus(file: Path, vocabulary: Path | None) -> Corpus:
    corpus = analyse(read_labelled(file), vocabulary)
    if corpus.rejected:
        reasons = ", ".join(sorted({str(labels.reject_reason) for _, labels in corpus.rejected}))
        if not corpus.rows:
            raise VteError(f"Every report in {file} was rejected ({reasons}). Check its text column.")
        warn(f"{counted(len(corpus.rejected), 'report was', 'reports were')} rejected ({reasons}), and not scored.")
    return corpus


def _check_outputs(out: Path | None, errors: Path | None = None, source: Path | None = None) -> None:
    try:
        if out:
            out.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise VteError(f"Cannot make the folder {out}: {error.strerror}. Name another with --out.") from None
    if errors:
        check_output(errors, source)


def _write_json(path: Path, results: object) -> None:
    with private_file(path) as file:
        file.write(msgspec.json.format(msgspec.json.encode(results)))


def _print(tables: Iterable[Table]) -> None:
    width = None if sys.stdout.isatty() else _PIPED_WIDTH
    console = rich.console.Console(markup=False, highlight=False, emoji=False, width=width)
    for table in tables:
        console.print(f"\n{table.title}", style="bold")
        if table.rows:
            grid = rich.table.Table(box=rich.box.SIMPLE_HEAD, show_edge=False, padding=0)
            for column in table.columns:
                grid.add_column(column, overflow="fold")
            for row in table.rows:
                grid.add_row(*row)
            console.print(grid)
        if table.note:
            console.print(table.note, style="dim")
