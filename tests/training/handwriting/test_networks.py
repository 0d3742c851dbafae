from dataclasses import replace

import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from glyphlab.errors import Refusal
from training.engine.classifier import Classifier
from training.engine.framing import Framing
from training.engine.handwriting.decoding import as_text, decode
from training.engine.handwriting.distortion import distort
from training.engine.handwriting.mdlstm import MDLSTM, STATE_LIMIT
from training.engine.handwriting.recipes import TEXT_PRESETS, TextRecipe
from training.engine.handwriting.recogniser import Recogniser
from training.engine.handwriting.texts import cells_needed, character_error_rate, word_error_rate


def cell_by_cell(layer, images):
    count, _, rows, columns = images.shape
    cells, sweeps = layer.bias.shape[-1] // 5, []
    for corner, (down, across) in enumerate([(1, 1), (1, -1), (-1, 1), (-1, -1)]):
        outputs, states, zero = {}, {}, torch.zeros(count, cells)
        for y in range(rows)[::down]:
            for x in range(columns)[::across]:
                above, beside = (y - down, x), (y, x - across)
                neighbours = torch.cat([outputs.get(above, zero), outputs.get(beside, zero)], 1)
                gates = images[:, :, y, x] @ layer.from_input[corner] + neighbours @ layer.from_neighbours[corner]
                admit, keep_above, keep_beside, show, new = (gates + layer.bias[corner]).chunk(5, 1)
                state = admit.sigmoid() * new.tanh() + keep_above.sigmoid() * states.get(above, zero)
                states[y, x] = (state + keep_beside.sigmoid() * states.get(beside, zero)).clamp(
                    -STATE_LIMIT, STATE_LIMIT
                )
                outputs[y, x] = show.sigmoid() * states[y, x].tanh()
        sweeps.append(torch.stack([outputs[y, x] for y in range(rows) for x in range(columns)], 2))
    return torch.cat(sweeps, 1).unflatten(2, (rows, columns))


@pytest.mark.parametrize("size", [(1, 1), (1, 5), (4, 1), (3, 6), (6, 3)])
def test_mdlstm_by_diagonals_is_mdlstm_cell_by_cell(size):
    torch.manual_seed(0)
    layer, images = MDLSTM(3, 4), torch.randn(2, 3, *size)
    quick, plain = layer(images), cell_by_cell(layer, images)
    assert torch.allclose(quick, plain, atol=1e-5)
    gradients = [torch.autograd.grad(each.square().sum(), list(layer.parameters())) for each in (quick, plain)]
    assert all(torch.allclose(a, b, atol=1e-4) for a, b in zip(*gradients, strict=True))


def test_the_papers_preset_has_the_layers_of_its_table():
    network = Recogniser(TEXT_PRESETS["mdlstm"].recipe, "abc", False).network
    sweeps = [tuple(layer.from_input.shape) for layer in network if isinstance(layer, MDLSTM)]
    assert sweeps == [(4, 3 * 3, 5 * 8), (4, 64, 5 * 44), (4, 172, 5 * 80)]
    assert network(torch.zeros(1, 1, 36, 54)).shape == (1, 2, 3, 4)


@pytest.mark.parametrize(("height", "width"), [(2, 2), (8, 4), (4, 16), (32, 32)])
def test_the_output_grid_has_the_cells_that_the_recipe_names(height, width):
    recogniser = Recogniser(replace(TextRecipe(), channels=16, cell_height=height, cell_width=width), "ab", False)
    assert recogniser.scores(np.zeros((64, 96), np.uint8)).shape == (64 // height, 96 // width, 3)


def test_a_blank_page_is_not_enlarged_in_search_of_writing():
    recogniser = Recogniser(TextRecipe(channels=16), "ab", False)  # untrained, it sees only gaps
    lines, height = recogniser.read_scan(np.full((300, 200), 220, np.uint8))
    assert lines == [] and height > 300


def test_a_line_too_long_to_bend_still_trains():
    assert distort(np.zeros((4, 33_000), np.uint8), 32, 1, np.random.default_rng(0)).shape == (4, 33_000)


def test_a_file_that_is_no_recogniser_is_refused():
    for data in (b"not a model at all", Classifier("residual", Framing(32, 0, 0), "ab").dump()):
        with pytest.raises(Refusal, match="not a Glyphlab model of handwriting"):
            Recogniser.load(data)


WORDS = st.lists(st.text("abc", min_size=2, max_size=5), min_size=2, max_size=5).map(" ".join)


@given(st.lists(st.tuples(WORDS, st.integers(0, 12)), min_size=1, max_size=5), st.floats(-0.06, 0.06))
def test_the_decoder_reads_sloping_and_indented_lines_in_order(lines, slope):
    alphabet, grid = " abc", np.zeros((44, 110, 5))
    grid[..., 0] = 1
    for number, (text, indent) in enumerate(lines):
        for place, character in enumerate(text):
            column = indent + 3 * place
            row = round(10 + 4 * number + slope * column)
            grid[row, column : column + 2] = 0.02
            grid[row, column : column + 2, alphabet.index(character) + 1] = 0.92
    assert as_text(decode(grid, alphabet, one_line=False, rows_a_line=4)) == "\n".join(text for text, _ in lines)


def test_error_rates_by_hand():
    assert character_error_rate(["kitten", "ab cd"], ["sitting", "ab\ncd"]) == pytest.approx((3 + 1) / 12)
    assert character_error_rate(["abcdef"], ["x"]) == 6
    assert word_error_rate(["to the\nfort", ""], ["to this fort", "go"]) == 2 / 4
    assert cells_needed("letter\nab") == (3, 7)
