"""What a store holds to learn from: answers with their frames, and densely sampled clips."""
