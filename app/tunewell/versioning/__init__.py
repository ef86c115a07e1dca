"""Stored workflows and datasets: confirmation, versions, import and export."""
