"""Word documents, PowerPoint presentations and Excel workbooks."""
