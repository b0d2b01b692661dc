title: cartlit
author: the cartlit authors
copyright: ""
exclude_patterns: [".*", build, dist]
only_build_toc_files: false

execute:
  execute_notebooks: force
  timeout: 300
  stderr_output: remove-warn

parse:
  myst_enable_extensions: [amsmath, colon_fence, deflist, dollarmath, substitution]

# book/_ext/launch.py fills this in when CARTLIT_REPOSITORY is set.
repository:
  url: ""

latex:
  use_jupyterbook_latex: false

sphinx:
  recursive_update: true
  local_extensions:
    cells: book/_ext
    in_page: book/_ext
    launch: book/_ext
    lite: book/_ext
    offline: book/_ext
    search: book/_ext
    two_cores: book/_ext
  config:
    # Jupyter Book's own list, less sphinx_thebe, whose script throws on every page.
    extensions:
      - sphinx_togglebutton
      - sphinx_copybutton
      - myst_nb
      - jupyter_book
      - sphinx_comments
      - sphinx_external_toc
      - sphinx_design
      - sphinx_book_theme
      - sphinx.ext.autodoc
      - sphinx.ext.mathjax
      - sphinx.ext.napoleon
      - cells
      - in_page
      - launch
      - lite
      - offline
      - search
      - two_cores
    include_patterns: ["book/**"]
    project: cartlit
    language: en
    autodoc_member_order: bysource
    autodoc_typehints: none
    napoleon_use_ivar: true
    napoleon_use_rtype: false
    myst_heading_anchors: 3
    default_role: literal
    toc_object_entries_show_parents: hide
    math_numfig: true
    nb_execution_show_tb: true
    nb_merge_streams: true
    nb_code_prompt_show: Show the code
    nb_code_prompt_hide: Hide the code
    html_static_path: [book/_static]
    html_css_files: [book.css]
    html_favicon: book/_static/favicon.svg
    html_show_copyright: false
    html_context:
      default_mode: auto
    html_theme_options:
      navbar_persistent: []
      footer_content_items: []
