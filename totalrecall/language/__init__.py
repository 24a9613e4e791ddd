"""Pure functions of text: words, sentences, Markdown, shell lines and dates."""
