"""The flow file: node declarations, the catalogue, reading and checks."""
