"""The one HTTP client of the network tools. It reaches public addresses only."""
