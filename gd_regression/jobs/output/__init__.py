"""What a job writes: the results folder, tables, JSON and the saved model."""
