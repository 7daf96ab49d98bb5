import click

from annotator.cli.options import port_option
from annotator.cli.site import open_site
from annotator.demo.home import demo_home


@click.command()
@port_option
@click.option("--fresh", is_flag=True, help="Erase what was done in the demo, and start over.")
def command(port: int, fresh: bool) -> None:
    """Serve a sample project on loopback, apart from your real site.

    Its data is kept in ~/.wifaq-demo, or in the folder that WIFAQ_DEMO_HOME names.
    """
    with demo_home(fresh=fresh) as home:
        open_site(home)
        from annotator.cli.serving import serve
        from annotator.demo import sign_ins

        if not sign_ins.is_seeded():
            click.echo("Creating the sample project...", err=True)
            sign_ins.seed_and_keep_passwords()
        serve(port=port, lines=sign_ins.sign_in_lines())
