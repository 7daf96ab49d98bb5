from django.urls import reverse

from annotator.accounts.models import User


def test_a_short_name_left_empty_is_made_from_the_name(client, db):
    client.force_login(User.objects.create(username="root", is_superuser=True))

    def address_of(name):
        given = {"name": name, "workflow": "solo", "tagset": "conll"}
        return client.post(reverse("project-new"), given).url

    names = ("Gulf news", "Gulf News!", "أخبار الخليج")
    assert list(map(address_of, names)) == ["/p/gulf-news/", "/p/gulf-news-2/", "/p/corpus/"]
