"""Both papers' equations in NumPy, one step at a time and without padding. It shares no code with the package."""

import math

import numpy as np


class Weights:
    def __init__(self, values, prefix=""):
        self.values, self.prefix = values, prefix

    @classmethod
    def of(cls, model):
        return cls({name: value.double().numpy() for name, value in model.state_dict().items()})

    def at(self, name):
        return Weights(self.values, f"{self.prefix}{name}.")

    def __getitem__(self, name):
        return self.values[self.prefix + name]


def sigmoid(x):
    return 1 / (1 + np.exp(-x))


def softmax(x):
    return np.exp(x - np.max(x)) / np.exp(x - np.max(x)).sum()


def gelu(x):
    return x * np.array([1 + math.erf(value / math.sqrt(2)) for value in x]) / 2


def dense(w, x):
    return w["weight"] @ x + w["bias"]


def gru(w, inputs, h=None):
    h, states = np.zeros(w["weight_hh_l0"].shape[1]) if h is None else h, []
    for x in inputs:
        xr, xz, xn = np.split(w["weight_ih_l0"] @ x + w["bias_ih_l0"], 3)
        hr, hz, hn = np.split(w["weight_hh_l0"] @ h + w["bias_hh_l0"], 3)
        z = sigmoid(xz + hz)
        h = z * h + (1 - z) * np.tanh(xn + sigmoid(xr + hr) * hn)
        states.append(h)
    return states


def lstm(w, inputs):
    h = c = np.zeros(w["weight_hh_l0"].shape[1])
    states = []
    for x in inputs:
        i, f, g, o = np.split(w["weight_ih_l0"] @ x + w["bias_ih_l0"] + w["weight_hh_l0"] @ h + w["bias_hh_l0"], 4)
        c = sigmoid(f) * c + sigmoid(i) * np.tanh(g)
        h = sigmoid(o) * np.tanh(c)
        states.append(h)
    return states


def summarise(w, kind, pooling, inputs, encoder=0, attention=0):
    """One vector for a sequence, and each step's weight."""
    own, cell = w.at(f"encoders.{encoder}"), lstm if kind == "bilstm" else gru
    if kind == "fc":
        states = [np.tanh(dense(own.at("dense"), x)) for x in inputs]
        final = np.mean(states, 0)
    else:
        states = cell(own.at("directions.0"), inputs)
        final = states[-1]
        if kind != "gru":
            backward = cell(own.at("directions.1"), inputs[::-1])
            final = np.concatenate([final, backward[-1]])
            states = [np.concatenate(pair) for pair in zip(states, backward[::-1], strict=True)]
    if pooling != "attention":
        return final if pooling == "last" else np.mean(states, 0), np.full(len(inputs), 1 / len(inputs))
    own = w.at(f"attentions.{attention}")
    alpha = softmax(np.array([own["context.weight"][0] @ np.tanh(dense(own.at("projection"), h)) for h in states]))
    return alpha @ np.array(states), alpha


def read_words(w, config, ids, **copy):
    reader = w.at("text_encoder.reader")
    embedded = list(reader["embeddings.weight"][ids])
    return summarise(reader.at("summariser"), config.word_encoder, config.word_pooling, embedded, **copy)


def turn_score(w, kind, current, earlier):
    if kind == "dot":
        return current @ earlier
    if kind == "general":
        return current @ w["query.weight"].T @ earlier
    joined = np.hstack([w["query.weight"], w["key.weight"]])
    return w["direction.weight"][0] @ np.tanh(joined @ np.concatenate([current, earlier]))


def sern(model, turns, speakers):
    """Logits for each turn, and its attention by turn number."""
    w, config = Weights.of(model), model.config
    utterances = [read_words(w, config, ids)[0] for ids in turns]
    w = w.at("context")
    if config.standardise:
        utterances = [(u - w["standardiser.mean"]) / w["standardiser.deviation"] for u in utterances]
    states = gru(w.at("gru"), utterances, w["initial_hidden"]) if config.dialog_encoder == "gru" else utterances
    if config.dialog_encoder == "fc":
        states = [gelu(dense(w.at("dense"), u)) for u in utterances]
    logits, attention = [], np.zeros((len(turns), len(turns)))
    for t, state in enumerate(states):
        seen = list(range(0 if config.window is None else max(t - config.window, 0), t + 1))
        heads = [seen]
        if config.speaker_aware:
            heads = [[s for s in seen if speakers[s] == speakers[t]], [s for s in seen if speakers[s] != speakers[t]]]
        if config.attention_score == "distance":
            heads = [members for members in heads for _ in ("fast", "slow")]
        features = []
        for head, members in enumerate(heads):
            if config.attention_score == "none":
                features.append(state)
                attention[t, t] = 1
            elif not members:
                features.append(np.zeros_like(state))
            elif config.attention_score == "distance":
                faded = (1 + np.exp(w["distance_penalty"][head])) ** (np.array(members) - t)
                alpha = faded / (faded.sum() + 0.5)
                features.append(alpha @ np.array([states[s] for s in members]))
                attention[t, members] += alpha
            else:
                slope = np.log1p(np.exp(w["distance_penalty"][head])) if config.speaker_aware else 0
                raw = [turn_score(w.at(f"scores.{head}"), config.attention_score, state, states[s]) for s in members]
                alpha = softmax(np.array(raw) - slope * (t - np.array(members)))
                features.append(alpha @ np.array([states[s] for s in members]))
                attention[t, members] = alpha
        if config.residual:
            features += [state] if config.dialog_encoder == "fc" else [state, utterances[t]]
        if config.interaction_size:
            features.append(gelu(dense(w.at("interaction"), np.concatenate(features))))
        logits.append(dense(w.at("classifier"), np.concatenate(features)))
    return np.array(logits), attention / attention.sum(1, keepdims=True)


def narrative(w, config, sentences, **copy):
    vectors, word_weights = zip(*(read_words(w, config, ids, **copy) for ids in sentences), strict=True)
    top = w.at("narrative_encoder")
    vector, sentence_weights = summarise(top, config.sentence_encoder, config.sentence_pooling, vectors, **copy)
    return vector, np.concatenate(word_weights), sentence_weights


def han(model, sentences):
    w = Weights.of(model)
    vector, word_weights, sentence_weights = narrative(w, model.config, sentences)
    return dense(w.at("classifier"), vector), word_weights, sentence_weights


def state_of_mind(model, narratives, baseline):
    w, config = Weights.of(model), model.config
    own_encoder, own_attention = config.sharing in ("none", "SA"), config.sharing in ("none", "SE")
    vectors = [
        narrative(w, config, sentences, encoder=k * own_encoder, attention=k * own_attention)[0]
        for k, sentences in enumerate(narratives)
    ]
    y0 = np.eye(config.num_labels)[baseline]
    if config.sequence_layer:
        vectors = gru(w.at("sequence"), [np.concatenate([q, y0 * (k == 0)]) for k, q in enumerate(vectors)])
    logits = [dense(w.at(f"classifiers.{k if config.positions else 0}"), q) for k, q in enumerate(vectors)]
    return np.array(logits) + (w["baseline_classifier.votes"][baseline] if config.baseline_residual else 0)
