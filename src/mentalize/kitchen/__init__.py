"""The kitchen world: rules, observations, paths and skills."""
