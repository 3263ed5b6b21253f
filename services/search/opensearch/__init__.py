"""The OpenSearch back end. Only `location` can be imported without the extra."""
