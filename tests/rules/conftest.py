import pytest

from vte_models import Labeller


@pytest.fixture(scope="session")
def labeller():
    return Labeller()


@pytest.fixture(scope="session")
def label(labeller):
    def call(text, exam_name=None, addenda=()):
        [labels] = labeller.label([text], [exam_name], [addenda])
        return labels

    return call
