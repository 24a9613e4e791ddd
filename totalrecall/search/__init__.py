"""Finding memories: passages, the keyword and vector indexes, the embedder and ranking."""
