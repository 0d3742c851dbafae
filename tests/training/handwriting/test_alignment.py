"""Belief propagation against counting every configuration, and CTC against torch's own."""

import math
from itertools import groupby, pairwise, product

import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st

from training.engine.handwriting.alignment import ROW_STEP, align
from training.engine.handwriting.losses import ctc_alignment, ctc_loss

CLASSES = 4


def random_scores(seed, rows, columns, spread=1.5):
    return spread * torch.randn(rows, columns, CLASSES, generator=torch.Generator().manual_seed(seed))


def spellings(line, columns):
    """Every way to fill the columns that reads as the line, once repeats and gaps are dropped."""
    every = product([0, *set(line)], repeat=columns)
    return [way for way in every if [each for each, _ in groupby(way) if each] == line]


def enumerated(scores, text, placement):
    """Each cell's probabilities, by the definition of the CRF."""
    rows, columns, _ = scores.shape
    odds = (scores - scores[..., :1]).double().tolist()
    paths = [path for path in product(range(rows), repeat=columns) if all(abs(a - b) <= 1 for a, b in pairwise(path))]

    def weight(number, path, way):
        astray = sum(((row + 0.5) * len(text) / rows - number - 0.5) ** 2 for row in path) if len(text) > 1 else 0
        own = sum(odds[row][column][each] for column, (row, each) in enumerate(zip(path, way, strict=True)))
        return math.exp(own - placement * astray) * ROW_STEP ** sum(a != b for a, b in pairwise(path))

    ways = [spellings(line, columns) for line in text]
    weights = [{path: [weight(k, path, way) for way in ways[k]] for path in paths} for k in range(len(text))]
    cells, total = torch.zeros(rows, columns, CLASSES).double().numpy(), 0.0
    for chosen in product(paths, repeat=len(text)):
        if all(low - up >= 2 for upper, lower in pairwise(chosen) for up, low in zip(upper, lower, strict=True)):
            sums = [sum(weights[k][path]) for k, path in enumerate(chosen)]
            total += math.prod(sums)
            for k, path in enumerate(chosen):
                for way, own in zip(ways[k], weights[k][path], strict=True):
                    cells[path, range(columns), way] += own * math.prod(sums) / sums[k]
    cells /= total
    cells[..., 0] = 1 - cells[..., 1:].sum(2)
    return torch.from_numpy(cells).float()


def propagated(scores, text, placement=0.3, iterations=50):
    return align(scores[None], [text], iterations=iterations, tolerance=1e-5, placement=placement)


@settings(max_examples=25)
@given(st.integers(0, 10**6), st.integers(1, 3), st.lists(st.integers(1, 3), min_size=1, max_size=3))
def test_one_line_is_a_chain_and_exact(seed, rows, line):
    scores = random_scores(seed, rows, 5)
    found = propagated(scores, [line])
    assert found.converged and found.iterations == 1
    assert torch.allclose(found.probabilities[0], enumerated(scores, [line], 0.3), atol=1e-4)


@settings(max_examples=15)
@given(st.integers(0, 10**6), st.lists(st.integers(1, 3), min_size=2, max_size=3))
def test_one_column_is_a_chain_and_exact(seed, characters):
    scores, text = random_scores(seed, 7, 1), [[each] for each in characters]
    assert torch.allclose(propagated(scores, text).probabilities[0], enumerated(scores, text, 0.3), atol=1e-4)


def test_tiny_grids_agree_closely_and_need_their_iterations():
    settled, hasty = [], []
    for seed, text in enumerate([[[1, 2], [3]], [[1], [1]], [[2, 2], [1, 3]], [[3, 1], [1, 2]]] * 3):
        scores = random_scores(seed, 5, 3, spread=1)
        exact, found = enumerated(scores, text, 0.3), propagated(scores, text)
        assert found.converged
        settled.append(float((found.probabilities[0] - exact).abs().max()))
        once = propagated(scores, text, iterations=1)
        assert not once.converged
        hasty.append(float((once.probabilities[0] - exact).abs().max()))
    assert max(settled) < 0.2 and sum(settled) / len(settled) < 0.06
    assert sum(hasty) > 3 * sum(settled)


def test_images_of_a_batch_do_not_touch_each_other():
    texts, scores = [[[1, 2], [3]], [[2]], [[3, 3, 1], [1], [2]]], [random_scores(seed, 7, 6) for seed in range(3)]
    together = align(torch.stack(scores), texts, iterations=50, tolerance=1e-5, placement=0.3).probabilities
    for index, text in enumerate(texts):
        assert torch.allclose(together[index], propagated(scores[index], text).probabilities[0], atol=1e-3)


def test_a_long_text_that_the_network_is_sure_is_absent_is_still_all_there():
    scores = torch.zeros(8, 400, CLASSES)
    scores[..., 0] = 60
    aligned = propagated(scores, [[1, 2, 3] * 40, [3, 1] * 50], iterations=3).probabilities[0]
    assert aligned.sum((0, 1))[1:].tolist() == pytest.approx([90, 40, 90], rel=0.02)


def test_ctc_on_one_row_is_plain_ctc_and_its_alignment_is_forward_backward():
    scores, line = random_scores(0, 1, 5), [1, 1, 2]
    plain = torch.nn.functional.ctc_loss(scores.log_softmax(2).transpose(0, 1), torch.tensor([line]), [5], [3])
    assert float(ctc_loss(scores[None], [line])) == pytest.approx(float(plain), rel=1e-5)
    assert torch.allclose(ctc_alignment(scores, line), enumerated(scores, [line], 0), atol=1e-4)


def test_each_line_of_a_long_page_is_found_within_its_band():
    text, scores = [[1 + line % 3, 1 + line // 3 % 3, 2] for line in range(30)], torch.zeros(100, 8, CLASSES)
    scores[..., 0] = 8
    for number, line in enumerate(text):  # a gap of ten rows puts the later lines far from even spacing
        scores[3 * number + 10 * (number > 9), [1, 3, 5], line] = 16
    found = propagated(scores, text, placement=0.01)
    assert found.converged and torch.equal(found.probabilities[0].argmax(2), scores.argmax(2))
