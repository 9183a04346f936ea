"""From a source's pages to candidates that have passed the thumbnail gate."""
