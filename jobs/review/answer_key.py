"""The reviewed reports that `vte evaluate` scores against, and what each one stands for."""

from pathlib import Path

from jobs.review.validation import latest_validation
from jobs.settings import Settings
from jobs.warehouse.migrate import warehouse_snapshot
from jobs.warehouse.reviews import given_labels, reviewed_reports, with_text
from vte_models.errors import VteError
from vte_models.evaluation.corpus import Corpus, analyse
from vte_models.evaluation.sampling import stratum_weights
from vte_models.training.seen import unseen


def reviewed_corpus(settings: Settings, sample_id: int | None, model: Path | None) -> tuple[Corpus, str]:
    """A validation sample with its weights, or else every review; and a sentence that says which."""
    with warehouse_snapshot(settings) as connection:
        sample = latest_validation(connection, sample_id)
        answered = list(with_text(connection, settings, sample.answers)) if sample else []
    if sample_id and not sample:
        raise VteError(f"There is no sample {sample_id}. vte.review_sample lists them.")
    rows = [report | given_labels(row.answer) | {"stratum": row.stratum} for row, report in answered]
    if not sample:
        rows = list(reviewed_reports(settings))
    if not rows:
        raise VteError("There is no review of a current report to score. Start with `vte review export --sample 200`.")
    fresh = unseen(model, rows) if model else rows
    left_out = f" The model learnt from {len(rows) - len(fresh):,} more, which are left out." * (len(fresh) < len(rows))
    corpus = analyse(fresh, settings.vocabulary)
    if not sample:
        if not corpus.rows:
            raise VteError("The model learnt from every review. Draw a new sample with `vte review export --sample`.")
        return corpus, (
            f"These {len(corpus.rows):,} reviews are no sample, so the figures hold for them alone.{left_out} "
            "To measure the whole warehouse, use `vte review export --sample 200`."
        )
    drawn_from = [row["stratum"] for row in corpus.rows]
    if empty := sample.populations.keys() - drawn_from:
        raise VteError(
            f"Sample {sample.sample_id} has no usable review in the stratum {', '.join(sorted(empty))}, so nothing "
            f"stands for those reports.{left_out} Import more of its rows, or draw a new sample."
        )
    return corpus._replace(weights=stratum_weights(drawn_from, sample.populations)), (
        f"Sample {sample.sample_id} ({sample.scope}): {len(corpus.rows):,} reviews of {sample.drawn:,} drawn."
        f"{left_out} Counts are the sample's; the other figures are corrected to all {sample.population:,} reports."
    )
