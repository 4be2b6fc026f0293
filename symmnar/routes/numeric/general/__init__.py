"""Steps that hold for every law, worked out under seeded finite laws."""
