"""What every API shares: requests, refusals and limits."""
