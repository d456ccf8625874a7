"""The report's Methods section: how the data were read, the prose, its references and the settings."""

from anndata import AnnData

from pancfs._utils.errors import InputError
from pancfs.data.design import Design
from pancfs.data.eligibility import eligible_samples
from pancfs.io.summary import summary
from pancfs.reporting.blocks import Blocks, Items, Table, Text
from pancfs.reporting.prose import written
from pancfs.reporting.prose.settings import own_settings, shown
from pancfs.reporting.results import Results


def methods(results: Results) -> Blocks:
    if results.subject is not None and results.subject.design is not None:
        yield from _reading(results.adata, results.subject.design)
    prose = written(results)
    yield from map(Text, prose.paragraphs.values())
    if results.subject and not results.evaluated and (settings := own_settings(results)):
        yield Table(["Setting", "Value"], [[name, shown(value)] for name, value in settings.items()])
    yield Text("What to cite", "heading")
    cited = [f"[{number}] {text}" for number, text in enumerate(prose.references, 1)]
    yield Items([*cited, *prose.also_cite])


def _reading(adata: AnnData, design: Design) -> Blocks:
    try:
        samples = eligible_samples(adata, design)
    except InputError:  # an older result, of data that would now raise a question
        return
    rows = [[heading, fact] for heading, fact in summary(adata, design.units, design, samples).items()]
    yield Table(["How the data were read", ""], rows, prose=[1])
