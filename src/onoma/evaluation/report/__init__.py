"""One standalone HTML page: no script, no network, and charts as inline SVG."""
