"""The processes that own the cameras, and their supervisor in the API process."""
