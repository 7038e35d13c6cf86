"""The standard audit of a folder of Parquet files that is too large to hold.

    survey      reads every part once: the scores, the tally of all rows, signs of dependence, and a sample
    search      proposes rules from the sample, and ways to cluster from the sample and the survey
    counting    reads the parts again, if those need it, and adds up the kernel's tallies
    search      again, fits the bettors' sizes to those tallies
    records     fills the certificate's records with them

The parts and their order depend on the folder alone, so any number of workers gives the same certificate.
"""
