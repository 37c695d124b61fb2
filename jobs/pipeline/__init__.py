"""plan -> score -> check -> publish."""
