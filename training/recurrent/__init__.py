"""The recurrent architectures: char2char, charCNN and the bi-LSTM."""
