"""`dalang completion`."""

import click


@click.command()
@click.argument("shell", type=click.Choice(["bash", "zsh", "fish"]))
@click.pass_context
def completion(context: click.Context, shell: str) -> None:
    """Print the shell script that completes commands and ids.

    \b
    bash:  eval "$(dalang completion bash)"   in ~/.bashrc
    zsh:   eval "$(dalang completion zsh)"    in ~/.zshrc, after compinit
    fish:  dalang completion fish | source    in ~/.config/fish/config.fish
    """
    from click.shell_completion import shell_complete

    root = context.find_root().command
    shell_complete(root, {}, "dalang", "_DALANG_COMPLETE", f"{shell}_source")
