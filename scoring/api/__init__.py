"""The REST calls for results and exports."""
