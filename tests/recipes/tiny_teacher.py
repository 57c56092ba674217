"""A tiny random XLM-R with its tokenizer, made without a download."""

import string

import torch
import transformers


def write_base(folder):
    pieces = ["<s>", "<pad>", "</s>", "<unk>", "▁", *string.ascii_letters, "."]
    pieces += [f"▁{letter}" for letter in string.ascii_letters]
    tokenizer = transformers.XLMRobertaTokenizer(vocab=[(piece, -1.0) for piece in pieces])
    tokenizer.save_pretrained(folder)
    config = transformers.XLMRobertaConfig(
        vocab_size=len(tokenizer),
        hidden_size=32,
        num_hidden_layers=3,
        num_attention_heads=2,
        intermediate_size=64,
        max_position_embeddings=130,
        type_vocab_size=1,
        initializer_range=0.1,
    )
    torch.manual_seed(0)
    transformers.XLMRobertaModel(config).save_pretrained(folder)
    return folder
