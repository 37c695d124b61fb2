import pytest
import torch

from tests.tiny_model import build_tiny_encoder
from vte_models.neural.packing import TokenBatch
from vte_models.training.pretrained import convert, fetch
from vte_models.training.radiology_words import add_radiology_words

needs_gpu = pytest.mark.skipif(not torch.cuda.is_available(), reason="no GPU")


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return str(build_tiny_encoder(tmp_path_factory.mktemp("encoder")))


def random_units(lengths):
    generator = torch.Generator().manual_seed(0)
    return [torch.randint(5, 100, (length,), generator=generator, dtype=torch.int32) for length in lengths]


def packed(units, device="cpu"):
    return TokenBatch.of([unit.numpy().tobytes() for unit in units], torch.device(device))


def test_packed_units_get_what_transformers_gives_each_alone(folder):
    bert, _ = fetch(folder, layers=2)
    units = random_units([7, 3, 3, 40, 7, 512])
    with torch.no_grad():
        expected = torch.cat([bert(unit[None]).last_hidden_state[0] for unit in units])
        torch.testing.assert_close(convert(bert)[0](packed(units)), expected, atol=1e-4, rtol=1e-4)


@needs_gpu
@pytest.mark.parametrize("lengths", [[3, 3, 9, 16], [17, 33, 64, 65, 128], [5, 300]])
def test_fused_kernels_agree_with_float32(folder, lengths):
    encoder, units = convert(fetch(folder, layers=2)[0])[0], random_units(lengths)
    with torch.no_grad():
        expected = encoder(packed(units))
        fused = encoder.cuda().half()(packed(units, "cuda"))
    torch.testing.assert_close(fused.float().cpu(), expected, atol=0.03, rtol=0.01)


def test_only_the_lowest_layers_are_kept(folder):
    whole, cut = (convert(fetch(folder, layers)[0]) for layers in (12, 1))
    assert (whole[1].layers, cut[1].layers) == (2, 1)
    assert torch.equal(cut[0].layers[0].qkv.weight, whole[0].layers[0].qkv.weight)


def test_a_radiology_word_is_one_token_in_any_case_and_starts_near_its_kind(folder):
    bert, tokenizer = fetch(folder, layers=1)
    tokenizer = add_radiology_words(bert, tokenizer)
    ids = tokenizer.encode("POPLITEAL Soleal cephalic", add_special_tokens=False).ids
    popliteal, soleal, cephalic = bert.embeddings.word_embeddings.weight[ids]
    assert popliteal @ soleal > popliteal @ cephalic
