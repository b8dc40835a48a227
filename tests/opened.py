from hf_sern.files import Source, open_table


def opened(path, narratives=False, **options):
    return open_table(Source.of_path(path, options.get("encoding")), options, narratives)
