# An index of the lines on which each word stands.
my %lines;
while (my $line = <>) {
    push @{ $lines{ lc $1 } }, $. while $line =~ /(\w+)/g;
}
print "$_: ", join(", ", @{ $lines{$_} }), "\n" for sort keys %lines;
