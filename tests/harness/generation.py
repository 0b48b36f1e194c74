"""Asks image models for pictures, and compares what they draw."""

from pathlib import Path

import numpy as np
import pytest

from ourworld.archive import Archive
from ourworld.column.folder import open_column
from ourworld.column.models import ModelSettings
from ourworld.domain.names import EVERYTHING
from ourworld.generate import ImageRequest, Outcome, open_model
from ourworld.jobs.freezing import SampleFactory
from ourworld.jobs.generating import generate_missing
from ourworld.jobs.planning import plan
from ourworld.support.errors import OurworldError
from ourworld.support.images import open_image
from ourworld.support.report import Report

ON_RAY = {"ray": "local", "workers": 2}


def requests_for(count, *prompts):
    return [ImageRequest(prompt, seed, (prompt, seed)) for seed in range(count) for prompt in prompts or ["a nurse"]]


def opened(revision=None, root=Path(), /, **settings):
    return open_model(ModelSettings(**settings), root, revision)


def outcomes_of(requests, **settings):
    """The outcomes, in the order of their requests."""
    with opened(**settings) as model:
        outcomes = list(model.generate(requests))
    assert len(outcomes) == len(requests)
    by_request = {outcome.request: outcome for outcome in outcomes}
    return [by_request[request] for request in requests]


def until_error(model, requests, error=OurworldError):
    finished = []
    with pytest.raises(error) as raised:
        finished.extend(model.generate(requests))
    return finished, raised.value


def levels(picture):
    """An outcome's or a PIL image's pixels, from 0 to 255."""
    return np.asarray(open_image(picture.data) if isinstance(picture, Outcome) else picture, dtype=int)


def largest_difference(pictures, others):
    return max(np.abs(levels(one) - levels(other)).max() for one, other in zip(pictures, others, strict=True))


def plain_pictures(folder, requests, **arguments):
    """What diffusers draws by itself, one call a picture, in float32."""
    import torch
    from diffusers import DiffusionPipeline

    pipeline = DiffusionPipeline.from_pretrained(folder, dtype=torch.float32)
    return [
        pipeline(prompt=each.prompt, generator=torch.Generator().manual_seed(each.seed), **arguments).images[0]
        for each in requests
    ]


def draw_week():
    """The drawing of a run, without its coding and building. Gives the archive's records and the problems."""
    archive, report = Archive(column := open_column()), Report()
    generate_missing(column, archive, plan(SampleFactory(column), archive, EVERYTHING), report)
    return list(archive.records(archive.sample_keys())), report.problems
