"""The files and table shapes of Total Recall 4 and RecCall."""
