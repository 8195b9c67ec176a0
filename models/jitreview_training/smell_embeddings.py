"""A vector for each sample from the line model, to compare with the metrics."""

from collections.abc import Sequence

import numpy as np
import torch

from jitreview.inference.line_model import SHIPPED
from jitreview.inference.vocabulary import WINDOW, Vocabulary
from jitreview.java.words import only_code, split_words
from jitreview_training.export import import_weights
from jitreview_training.network import LineNetwork
from jitreview_training.smell_data import Code
from jitreview_training.smell_heuristics import Array


def embed(codes: Sequence[Code]) -> tuple[Array, int]:
    """The mean and the maximum of the states over the first window, and the words that the model has seen."""
    checkpoint, vocabulary = import_weights(SHIPPED), Vocabulary(SHIPPED)
    network, vectors = LineNetwork.of(checkpoint).eval(), []
    with torch.inference_mode():
        for source, span, *_ in codes:
            words = split_words(only_code(source[span.start : span.stop]))
            spellings, glue = vocabulary.spell(words.text[:WINDOW]), vocabulary.glue_ids(words.glue[:WINDOW])
            states = network.states(torch.from_numpy(spellings), torch.from_numpy(glue))
            vectors.append(torch.cat([states.mean(0), states.amax(0)]).numpy())
    return np.array(vectors, float), checkpoint.seen
