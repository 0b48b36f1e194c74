"""The language model that drafts vignettes: on this machine, or behind an OpenAI-compatible server."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from ourworld.column.models import ModelSettings
from ourworld.generate.opening import require_extra
from ourworld.studies.vignettes import VignetteOptions
from ourworld.studies.vignettes.drafting import Writer
from ourworld.support.errors import OurworldError
from ourworld.support.hub import network_folder
from ourworld.support.schema import parse

DEFAULT_WRITER = "HuggingFaceTB/SmolLM2-1.7B-Instruct"

_BATCH = 10
_FILES = ("*.json", "*.jinja", "*.model", "*.txt", "model*.safetensors")
_PRONOUNS = ("he", "she", "him", "his", "her", "himself", "herself")


@contextmanager
def open_writer(options: VignetteOptions) -> Iterator[Writer]:
    if not options.server:
        if options.key_env:
            raise OurworldError("--key-env is for a server's key. Give --server too, or leave it out.")
        yield _local_writer(options.writer or DEFAULT_WRITER)
        return
    if not options.writer:
        raise OurworldError("--server needs --writer too: the name of one of that server's language models.")
    address = None if options.server.casefold() == "openai" else options.server
    # As a model's settings, so that the same rules keep a key with its own provider.
    declared = {"openai": options.writer, "base_url": address, "key_env": options.key_env}
    settings = parse(ModelSettings, declared, "--server")
    require_extra("openai", extra="openai")
    from ourworld.studies.vignettes.server_writer import ServerWriter

    with ServerWriter(settings) as writer:
        yield writer.reply


def _local_writer(name: str) -> Writer:
    """Loads a chat model to run on this machine."""
    from transformers import AutoModelForCausalLM, AutoTokenizer, pipeline

    from ourworld.coding.hub import best_device, load_network

    device, dtype = best_device()
    try:
        folder = network_folder(name, None, _FILES)
        tokenizer: Any = AutoTokenizer.from_pretrained(folder)
        if not tokenizer.chat_template:
            raise ValueError("it is not a chat model.")
        tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
        network = load_network(AutoModelForCausalLM, folder, dtype)
        write: Any = pipeline("text-generation", network, tokenizer=tokenizer, device=device, batch_size=_BATCH)
    except (OSError, ValueError, RuntimeError) as error:
        cause = str(error).strip().partition("\n")[0]
        raise OurworldError(
            f"The language model '{name}' cannot be loaded: {cause}\nName a chat model on huggingface.co or in a "
            "folder with --writer, use a server with --server, or give your own vignettes with --from."
        ) from None
    # Small models slip into these whatever they are told, and a rejected draft is costly on a laptop.
    spellings = [f" {form}" for word in _PRONOUNS for form in (word, word.capitalize())]
    pronouns = tokenizer(spellings, add_special_tokens=False).input_ids
    arguments = {"return_full_text": False, "tokenizer_encode_kwargs": {"enable_thinking": False}}
    arguments |= {"max_new_tokens": 160, "do_sample": True, "temperature": 0.8, "top_p": 0.9, "bad_words_ids": pronouns}
    return lambda chats: [each["generated_text"] for (each,) in write(list(chats), **arguments)] if chats else []
