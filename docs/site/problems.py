"""How the site's build fails."""


class SiteError(Exception):
    """A fault in the documentation. Its message has a line for each place to mend."""


def fail_if_any(problems: list[str]) -> None:
    if problems:
        raise SiteError("\n".join(problems))
