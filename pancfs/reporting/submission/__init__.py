"""The files that go with a manuscript: its tables, its methods and its reporting checklists."""

from contextlib import ExitStack
from pathlib import Path

from anndata import AnnData

from pancfs._utils.errors import InputError
from pancfs._utils.files import PathLike, atomic_file
from pancfs.reporting.names import Names
from pancfs.reporting.results import Results
from pancfs.reporting.submission.checklist import checklist
from pancfs.reporting.submission.markdown import methods
from pancfs.reporting.submission.paper import Paper
from pancfs.reporting.submission.tables import sheets
from pancfs.reporting.submission.workbook import workbook

FILES = ("tables.xlsx", "methods.md", "checklist.md")


def submission(
    adata: AnnData,
    out: PathLike,
    *,
    name: str | None = None,
    title: str | None = None,
    overwrite: bool = False,
) -> Path:
    """Write a paper's ``tables.xlsx``, ``methods.md`` and ``checklist.md``, as :func:`run` does.

    Parameters
    ----------
    adata
        Holds the result of ``tl.evaluate``, or those of ``tl.signature`` and ``tl.validate``.
    out, overwrite
        The folder to write to, and whether the files may replace earlier ones.
    name, title
        What to call the training cohort and the signature. By default, what the study called them.

    Returns
    -------
    The path of the folder.

    Examples
    --------
    With ``adata`` from the example of :func:`pancfs.tl.validate`:

    >>> folder = pf.submission(adata, "paper")
    >>> (folder / "methods.md").exists()
    True
    """
    results, stored = Results(adata, {}), Names.of(adata)
    validation, signature = results.validation, results.evaluated or results.signature
    if validation is None or signature is None or not len(validation.groups):
        raise InputError(
            "These files need a signature and its validation on the present data. Run pf.tl.signature and "
            "then pf.tl.validate, or pf.tl.evaluate."
        )
    paper = Paper(results, validation, signature, Names(name or stored.cohort, title or stored.title))
    tables = sheets(paper)
    contents = (workbook(tables, paper.title), methods(paper).encode(), checklist(paper, tables).encode())
    folder = Path(out).expanduser()
    with ExitStack() as drafts:
        for file, content in zip(FILES, contents, strict=True):
            drafts.enter_context(atomic_file(folder / file, overwrite=overwrite)).write_bytes(content)
    return folder
