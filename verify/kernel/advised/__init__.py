"""The advised Sceptic: accounts that back the advice and the given forecasts. It learns nothing itself."""
