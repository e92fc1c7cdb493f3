from tests.support.tasks import Tasks


def read(site, user, sheet, **args):
    return Tasks(site, user).ended("sheets.read", sheet=sheet, **args)


def append(site, user, sheet, rows, **args):
    return Tasks(site, user).ended("sheets.append", sheet=sheet, rows=rows, **args)
